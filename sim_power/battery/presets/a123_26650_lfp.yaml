# Pack: A123 26650, one LiFePO4 cell rated 2.5 Ah
# Basis: fitted
# Source: A. Kawakita de Souza (2021), Lithium-ion Battery OCV and Dynamic Test Data of a LiFePO4
# cylindrical cell, doi:10.17632/p8kf893yv3.1, CC BY 4.0. Fitted by sim-power fit to dynamic tests
# at 25, 5 and -15 °C, a second cell at up to 20 A, and the C/30 discharge.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "LIFE"
    num_cells: 1
    capacity: 2.578
    ocv_percentages: [0.0, 0.0025, 0.005, 0.0075, 0.01, 0.0125, 0.015, 0.0175, 0.02, 0.0225, 0.0275,
      0.03, 0.035, 0.04, 0.045, 0.055, 0.0625, 0.07, 0.0825, 0.09, 0.1, 0.115, 0.1575, 0.1825, 0.2,
      0.255, 0.3, 0.3525, 0.4, 0.5, 0.6, 0.6625, 0.7, 0.7525, 0.8, 0.9, 0.965, 0.975, 0.9825,
      0.9875, 0.99, 0.9925, 0.995, 0.9975, 1.0]
    ocv_voltages: [1.9994, 2.2339, 2.4411, 2.58, 2.6632, 2.7197, 2.7624, 2.7981, 2.8293, 2.8562,
      2.9016, 2.9215, 2.9566, 2.987, 3.0141, 3.0606, 3.0913, 3.1219, 3.1566, 3.168, 3.1753, 3.1787,
      3.1898, 3.191, 3.1917, 3.2214, 3.2375, 3.2521, 3.2676, 3.2796, 3.2806, 3.2871, 3.288, 3.3095,
      3.3196, 3.3248, 3.333, 3.3367, 3.3473, 3.364, 3.378, 3.3977, 3.428, 3.4779, 3.5941]
    resistance: 0.0104
    rc_resistances: [0.0009108, 0.005768, 0.01034, 0.001267]
    rc_time_constants: [0.5, 27.85, 29.74, 623.4]
    resistance_percentages: [0.0, 0.05, 0.1, 0.15, 0.22, 0.32, 0.45, 0.6, 0.75, 0.9, 1.0]
    resistance_factors: [0.7555, 0.7559, 1.098, 1.35, 1.013, 0.988, 1.005, 0.9895, 0.9264, 1.044,
      1.548]
    rc_resistance_factors: [36.29, 16.98, 6.683, 1.459, 0.825, 0.8429, 0.9637, 1.073, 1.086, 0.7332,
      1.619, 41.44, 31.42, 10.55, 2.861, 2.841, 2.966, 1.304, 0.3924, 0.05046, 0.0133, 0.008794,
      0.2686, 0.1756, 0.1408, 0.1345, 0.1335, 0.204, 0.9599, 1.08, 1.424, 1.412, 0.9012, 63.86,
      34.3, 18.59, 10.42, 6.126, 2.032, 1.129, 0.7429, 0.7395, 0.04275, 0.02973]
    resistance_activation: 0.0
    rc_activations: [8230.0, 5280.0, 2890.0, 10310.0]
    butler_volmer_voltage: 0.09566
    cutoff_voltage: 2.0
    # The charger is that of the data set's 1C charge.
    charge_current: 2.5
    charge_voltage: 3.6
    fitted_percentage_range: [0.06, 1.0]
    fitted_current_range: [-20.5, 7.94]
    fitted_temperature_range: [-15.0, 31.0]
