# Pack: LiPo, one pouch cell of 5 Ah
# Basis: datasheet
# Source: Round figures typical of the datasheets of such cells, and of no one product. The shape of
# the curve, the resistances and their change with temperature are estimates.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "LIPO"
    num_cells: 1
    capacity: 5.0
    ocv_percentages: [0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
    ocv_voltages: [3.0, 3.35, 3.6, 3.69, 3.73, 3.77, 3.8, 3.84, 3.88, 3.95, 4.02, 4.1, 4.2]
    resistance: 0.004
    rc_resistances: [0.003]
    rc_time_constants: [30.0]
    resistance_activation: 2000.0
    rc_activations: [4000.0]
    cutoff_voltage: 3.0
    charge_current: 5.0
    charge_voltage: 4.2
