# Pack: Panasonic NCR18650PF, one NCA cell rated 2.9 Ah
# Basis: fitted
# Source: P. Kollmeyer (2018), Panasonic 18650PF Li-ion Battery Data, doi:10.17632/wykht8y7tg.1, CC
# BY 4.0. Fitted by sim-power fit to six drive cycles from 25 to -20 °C, a pulse test, a 1C
# discharge and the C/20 discharge.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "LION"
    num_cells: 1
    capacity: 2.997
    ocv_percentages: [0.0, 0.0025, 0.005, 0.0075, 0.01, 0.0125, 0.015, 0.0175, 0.02, 0.025, 0.0275,
      0.0325, 0.0375, 0.04, 0.045, 0.05, 0.0575, 0.0675, 0.1, 0.1075, 0.1375, 0.1625, 0.2, 0.24,
      0.265, 0.3, 0.4, 0.4375, 0.5, 0.535, 0.5475, 0.58, 0.6, 0.6425, 0.7, 0.755, 0.8, 0.8725, 0.9,
      0.95, 0.9725, 0.9825, 0.995, 0.9975, 1.0]
    ocv_voltages: [2.4586, 2.6698, 2.7747, 2.8395, 2.8889, 2.9289, 2.9634, 2.9934, 3.0199, 3.0637,
      3.0834, 3.1163, 3.1421, 3.1531, 3.1696, 3.1813, 3.1942, 3.2046, 3.2936, 3.3093, 3.36, 3.375,
      3.4283, 3.4717, 3.4987, 3.5319, 3.592, 3.6141, 3.657, 3.6873, 3.7016, 3.7238, 3.7498, 3.7934,
      3.8507, 3.8984, 3.9455, 4.0286, 4.0587, 4.1038, 4.1283, 4.1403, 4.1611, 4.1669, 4.1849]
    resistance: 0.0251
    rc_resistances: [0.0052, 0.0009012, 0.01157, 0.01036]
    rc_time_constants: [0.6983, 11.05, 29.97, 1000.0]
    resistance_percentages: [0.0, 0.05, 0.1, 0.15, 0.22, 0.32, 0.45, 0.6, 0.75, 0.9, 1.0]
    resistance_factors: [0.4755, 0.3652, 0.4638, 0.8714, 0.9155, 0.977, 1.002, 0.9961, 1.029,
      0.9496, 1.081]
    rc_resistance_factors: [22.64, 12.82, 13.51, 5.341, 2.525, 1.329, 1.009, 0.9816, 0.9136, 1.549,
      2.516, 308.8, 87.71, 52.57, 22.05, 7.675, 2.235, 1.149, 0.7023, 1.754, 5.414, 5.909, 1.068,
      0.5282, 0.3101, 0.2938, 0.6216, 1.648, 1.15, 0.7006, 0.8078, 0.5293, 0.5101, 1.445, 0.8189,
      0.5039, 0.3808, 0.4543, 1.335, 1.062, 0.8758, 0.7213, 1.864, 1.584]
    resistance_activation: 590.0
    rc_activations: [6120.0, 4760.0, 130.0, 4390.0]
    butler_volmer_voltage: 0.3406
    diffusion_gains: [0.03261, 0.02101]
    diffusion_time_constants: [60.68, 1318.0]
    diffusion_activation: 3630.0
    cutoff_voltage: 2.5
    # One cell in a test chamber; a cell inside a pack is cooled less.
    compute_temperature: true
    heat_capacity: 53.3
    heat_dissipation_rate: 0.109
    # The charger is that of the data set's 1C charge.
    charge_current: 2.9
    charge_voltage: 4.2
    charge_voltage_drop: 0.0151
    charge_termination_current: 0.05
    fitted_percentage_range: [0.07, 1.0]
    fitted_current_range: [-17.5, 9.58]
    fitted_temperature_range: [-20.0, 33.0]
