# Pack: Sealed lead-acid, one 2 V cell of 7 Ah; series: 6 makes a 12 V block
# Basis: datasheet
# Source: Round figures typical of the datasheets of such cells, and of no one product. The shape of
# the curve, the resistances and their change with temperature are estimates.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "VRLA"
    num_cells: 1
    capacity: 7.0
    ocv_percentages: [0.0, 0.5, 1.0]
    ocv_voltages: [1.93, 2.03, 2.13]
    resistance: 0.004
    rc_resistances: [0.012]
    rc_time_constants: [120.0]
    resistance_activation: 2000.0
    rc_activations: [2000.0]
    cutoff_voltage: 1.75
    # The rise towards empty makes a heavy load get less of the 20-hour capacity.
    resistance_percentages: [0.0, 0.15, 0.4, 0.7, 1.0]
    rc_resistance_factors: [40.0, 12.0, 2.7, 1.3, 1.0]
    charge_current: 1.4
    charge_voltage: 2.4
