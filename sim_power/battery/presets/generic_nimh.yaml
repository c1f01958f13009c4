# Pack: NiMH, one AA cell of 2 Ah
# Basis: datasheet
# Source: Round figures typical of the datasheets of such cells, and of no one product. The shape of
# the curve, the resistances and their change with temperature are estimates.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "NIMH"
    num_cells: 1
    capacity: 2.0
    ocv_percentages: [0.0, 0.03, 0.1, 0.2, 0.5, 0.8, 0.9, 1.0]
    ocv_voltages: [1.0, 1.13, 1.2, 1.23, 1.26, 1.29, 1.32, 1.41]
    resistance: 0.025
    rc_resistances: [0.025]
    rc_time_constants: [60.0]
    resistance_activation: 2000.0
    rc_activations: [4000.0]
    cutoff_voltage: 1.0
    charge_current: 1.0
    # High enough that the current is steady until it is full, as NiMH is charged.
    charge_voltage: 1.6
