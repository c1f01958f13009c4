# Pack: Panasonic NCR18650PF, one NCA cell rated 2.9 Ah
# Basis: fitted
# Source: P. Kollmeyer (2018), Panasonic 18650PF Li-ion Battery Data, doi:10.17632/wykht8y7tg.1, CC
# BY 4.0. Fitted by sim-power fit to a drive cycle and a pulse test at each of 25 and 0 °C, and the
# C/20 discharge. Outside 0 to 30 °C it is extrapolated.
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
    ocv_voltages: [2.466, 2.6814, 2.7885, 2.8546, 2.9048, 2.9452, 2.98, 3.01, 3.0363, 3.0809,
      3.0998, 3.1318, 3.1555, 3.1646, 3.1773, 3.1839, 3.1888, 3.1888, 3.3, 3.3147, 3.3572, 3.3757,
      3.4166, 3.4728, 3.4971, 3.5273, 3.5857, 3.6086, 3.6468, 3.6788, 3.6864, 3.7154, 3.7448,
      3.7844, 3.8472, 3.8946, 3.9338, 4.0184, 4.0505, 4.0982, 4.1226, 4.1339, 4.1542, 4.1582,
      4.1756]
    resistance: 0.0404
    rc_resistances: [0.01465, 0.01775, 0.02393, 0.02659]
    rc_time_constants: [3.15, 25.0, 46.73, 996.2]
    resistance_percentages: [0.0, 0.075792, 0.109606, 0.185656, 0.294674, 0.43274, 0.597409,
      0.78694, 1.0]
    resistance_factors: [3.914, 1.866, 1.341, 0.793, 0.806, 0.764, 0.756, 0.769, 0.905]
    rc_resistance_factors: [7.271, 3.467, 2.672, 1.443, 0.186, 0.063, 0.041, 0.034, 0.095, 7.906,
      3.769, 4.016, 0.133, 0.016, 0.007, 0.017, 0.01, 0.031, 2.458, 1.172, 1.188, 0.631, 1.09,
      0.871, 0.908, 1.125, 1.015, 6.647, 3.169, 3.546, 0.7, 0.121, 0.119, 0.108, 0.06, 0.175]
    resistance_activation: 2050.0
    rc_activations: [7550.0, 12000.0, 0.0, 12000.0]
    cutoff_voltage: 2.5
    # One cell in a test chamber; a cell inside a pack is cooled less.
    compute_temperature: true
    heat_capacity: 63.4
    heat_dissipation_rate: 0.106
    # The charger is that of the data set's 1C charge.
    charge_current: 2.9
    charge_voltage: 4.2
    charge_voltage_drop: 0.0244
    charge_termination_current: 0.05
