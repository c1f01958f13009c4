# Pack: Clearpath Jackal, Li-ion 7S, 25.9 V and 270 Wh
# Basis: datasheet
# Source: Clearpath manual and driver: the pack, 21 to 29.4 V, 2 to 8 h of running and 4 h of
# charging. The shape of the curve, the resistances and their change with temperature are estimates.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "LION"
    num_cells: 7
    # From the manual's 270 Wh; the driver reports 12.8 Ah.
    capacity: 10.4
    ocv_percentages: [0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
    ocv_voltages: [21.0, 22.05, 22.82, 23.45, 24.29, 24.85, 25.27, 25.76, 26.39, 27.09, 27.72,
      28.42, 29.4]
    resistance: 0.06
    rc_resistances: [0.04]
    rc_time_constants: [40.0]
    resistance_activation: 2000.0
    rc_activations: [4000.0]
    cutoff_voltage: 21.0
    # Chosen to give the published charging time.
    charge_current: 2.7
    charge_voltage: 29.4
