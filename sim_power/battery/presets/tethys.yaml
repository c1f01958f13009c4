# Pack: MBARI Tethys, Li-ion 4S, 14.4 V and 400 Ah
# Basis: datasheet
# Source: github.com/osrf/lrauv/issues/201: the pack, 11 to 16.8 V, and 2 A at 1 m/s with the
# payload on. The shape of the curve, the resistances and their change with temperature are
# estimates.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "LION"
    num_cells: 4
    capacity: 400.0
    ocv_percentages: [0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
    ocv_voltages: [11.0, 12.2, 12.88, 13.4, 13.88, 14.2, 14.44, 14.72, 15.08, 15.48, 15.84, 16.24,
      16.8]
    resistance: 0.01
    rc_resistances: [0.005]
    rc_time_constants: [40.0]
    resistance_activation: 2000.0
    rc_activations: [4000.0]
    cutoff_voltage: 11.0
    # Not published: C/10.
    charge_current: 40.0
    charge_voltage: 16.8
