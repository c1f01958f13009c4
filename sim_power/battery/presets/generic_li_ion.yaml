# Pack: Li-ion, one 18650 cell of 3 Ah
# Basis: datasheet
# Source: Round figures typical of the datasheets of such cells, and of no one product. The shape of
# the curve, the resistances and their change with temperature are estimates.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "LION"
    num_cells: 1
    capacity: 3.0
    ocv_percentages: [0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
    ocv_voltages: [2.75, 3.05, 3.22, 3.35, 3.47, 3.55, 3.61, 3.68, 3.77, 3.87, 3.96, 4.06, 4.2]
    resistance: 0.03
    rc_resistances: [0.025]
    rc_time_constants: [40.0]
    resistance_activation: 2000.0
    rc_activations: [4000.0]
    cutoff_voltage: 2.75
    charge_current: 1.5
    charge_voltage: 4.2
