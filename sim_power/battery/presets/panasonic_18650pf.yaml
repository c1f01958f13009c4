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
    ocv_voltages: [2.4531, 2.6636, 2.7681, 2.8328, 2.882, 2.9217, 2.956, 2.9858, 3.0121, 3.0554,
      3.0748, 3.1069, 3.132, 3.1427, 3.1587, 3.17, 3.1826, 3.192, 3.291, 3.3077, 3.3592, 3.37,
      3.4277, 3.4727, 3.501, 3.5355, 3.5921, 3.613, 3.6537, 3.684, 3.6993, 3.7225, 3.7509, 3.793,
      3.8525, 3.8987, 3.9428, 4.0271, 4.0561, 4.104, 4.1287, 4.1407, 4.1616, 4.1667, 4.1832]
    resistance: 0.02704
    rc_resistances: [0.002689, 0.001265, 0.01024, 0.01199]
    rc_time_constants: [0.53, 2.263, 25.02, 1000.0]
    resistance_percentages: [0.0, 0.05, 0.1, 0.15, 0.22, 0.32, 0.45, 0.6, 0.75, 0.9, 1.0]
    resistance_factors: [0.3222, 0.2471, 0.3426, 0.8125, 0.8837, 0.9984, 1.0, 0.9997, 0.9758,
      0.8803, 1.024]
    rc_resistance_factors: [20.9, 10.7, 7.955, 5.347, 2.889, 1.317, 0.9631, 1.074, 1.067, 2.432,
      4.221, 341.2, 93.65, 64.17, 18.57, 4.926, 1.31, 1.115, 0.7705, 0.9282, 1.585, 1.881, 1.603,
      0.9945, 1.054, 1.143, 1.187, 2.04, 1.151, 0.6977, 1.124, 1.139, 1.057, 1.145, 0.6601, 0.4234,
      0.3412, 0.4158, 1.378, 1.112, 0.7765, 0.8655, 1.573, 1.097]
    resistance_activation: 770.0
    rc_activations: [6940.0, 6080.0, 1080.0, 4080.0]
    butler_volmer_voltage: 0.1713
    diffusion_gains: [0.03252, 0.01824]
    diffusion_time_constants: [63.32, 1521.0]
    diffusion_activation: 3710.0
    cutoff_voltage: 2.5
    # One cell in a test chamber; a cell inside a pack is cooled less.
    compute_temperature: true
    heat_capacity: 51.9
    heat_dissipation_rate: 0.111
    # The charger is that of the data set's 1C charge.
    charge_current: 2.9
    charge_voltage: 4.2
    charge_voltage_drop: 0.0168
    charge_termination_current: 0.05
    fitted_percentage_range: [0.07, 1.0]
    fitted_current_range: [-17.5, 9.58]
    fitted_temperature_range: [-20.0, 33.0]
