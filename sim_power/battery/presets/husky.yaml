# Pack: Clearpath Husky A200, sealed lead-acid, 24 V and 20 Ah
# Basis: datasheet
# Source: Clearpath manual and driver: the pack, 23.2 to 25.4 V at rest, 3 h of running or 8 h on
# standby, and 10 h of charging. The cut-off, the resistances and their change with temperature are
# estimates.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "VRLA"
    num_cells: 12
    capacity: 20.0
    ocv_percentages: [0.0, 1.0]
    ocv_voltages: [23.2, 25.4]
    resistance: 0.03
    rc_resistances: [0.06]
    rc_time_constants: [120.0]
    resistance_activation: 2000.0
    rc_activations: [2000.0]
    cutoff_voltage: 21.0
    # Chosen to give the published charging time.
    charge_current: 2.0
    charge_voltage: 28.8
