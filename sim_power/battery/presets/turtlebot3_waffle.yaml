# Pack: TurtleBot3 Waffle and Waffle Pi, LiPo 3S, 11.1 V and 1.8 Ah
# Basis: datasheet
# Source: ROBOTIS e-Manual, TurtleBot3 Specifications: the pack, which is the Burger's, 2 h of
# running and 2.5 h of charging. OpenCR firmware: the motors stop at 11.0 V. The shape of the curve,
# the resistances and their change with temperature are estimates.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "LIPO"
    num_cells: 3
    capacity: 1.8
    ocv_percentages: [0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
    ocv_voltages: [9.0, 10.05, 10.8, 11.07, 11.19, 11.31, 11.4, 11.52, 11.64, 11.85, 12.06, 12.3,
      12.6]
    resistance: 0.06
    rc_resistances: [0.03]
    rc_time_constants: [30.0]
    resistance_activation: 2000.0
    rc_activations: [4000.0]
    cutoff_voltage: 11.0
    # Chosen to give the published charging time.
    charge_current: 0.7
    charge_voltage: 12.6
