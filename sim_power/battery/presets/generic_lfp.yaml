# Pack: LiFePO4, one cell of 10 Ah
# Basis: datasheet
# Source: Round figures typical of the datasheets of such cells, and of no one product. The shape of
# the curve, the resistances and their change with temperature are estimates.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "LIFE"
    num_cells: 1
    capacity: 10.0
    ocv_percentages: [0.0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.65, 0.8, 0.97, 0.99, 1.0]
    ocv_voltages: [2.5, 2.85, 3.05, 3.17, 3.22, 3.27, 3.29, 3.32, 3.34, 3.39, 3.6]
    resistance: 0.005
    rc_resistances: [0.005]
    rc_time_constants: [40.0]
    resistance_activation: 2000.0
    rc_activations: [4000.0]
    cutoff_voltage: 2.5
    charge_current: 5.0
    charge_voltage: 3.65
