# Pack: TurtleBot 4, Li-ion 4S, 14.4 V and 26 Wh
# Basis: datasheet
# Source: TurtleBot 4 user manual and Create 3 docs: the pack, 12 to 16.8 V, 2.5 to 4 h of running
# and 2.5 h of charging. The shape of the curve, the resistances and their change with temperature
# are estimates.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "LION"
    num_cells: 4
    capacity: 1.8
    ocv_percentages: [0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
    ocv_voltages: [12.0, 12.6, 13.04, 13.4, 13.88, 14.2, 14.44, 14.72, 15.08, 15.48, 15.84, 16.24,
      16.8]
    resistance: 0.15
    rc_resistances: [0.1]
    rc_time_constants: [40.0]
    resistance_activation: 2000.0
    rc_activations: [4000.0]
    cutoff_voltage: 12.0
    # Chosen to give the published charging time.
    charge_current: 0.8
    charge_voltage: 16.8
