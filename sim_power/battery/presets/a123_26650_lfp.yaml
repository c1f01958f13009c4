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
    ocv_voltages: [1.9996, 2.234, 2.4412, 2.5802, 2.6634, 2.7199, 2.7626, 2.7983, 2.8295, 2.8564,
      2.9018, 2.9217, 2.9568, 2.9873, 3.0143, 3.0609, 3.0917, 3.1222, 3.1581, 3.1705, 3.1787,
      3.1839, 3.1928, 3.1948, 3.1949, 3.2238, 3.2381, 3.2537, 3.2672, 3.277, 3.2797, 3.2849, 3.2876,
      3.3061, 3.3166, 3.3256, 3.3303, 3.3344, 3.3445, 3.3608, 3.3747, 3.3949, 3.4253, 3.474, 3.5911]
    resistance: 0.01162
    rc_resistances: [0.001501, 0.01248, 0.001682, 0.001107]
    rc_time_constants: [0.5116, 22.28, 139.7, 1000.0]
    resistance_percentages: [0.0, 0.05, 0.1, 0.15, 0.22, 0.32, 0.45, 0.6, 0.75, 0.9, 1.0]
    resistance_factors: [0.4046, 0.3942, 0.7198, 1.139, 1.02, 1.01, 0.9952, 1.01, 0.9883, 1.115,
      1.303]
    rc_resistance_factors: [26.21, 14.21, 6.983, 1.322, 0.8676, 0.9602, 0.9994, 1.001, 0.9058,
      0.3557, 0.8746, 8.245, 10.86, 3.734, 1.148, 0.6778, 0.955, 1.094, 0.8127, 0.9273, 0.9542,
      0.6688, 22.58, 12.35, 6.482, 3.36, 5.034, 3.78, 1.2, 0.6002, 0.21, 0.1154, 0.1421, 72.13,
      40.77, 24.34, 15.03, 6.716, 1.434, 1.109, 0.7825, 0.8808, 0.1022, 0.07768]
    resistance_activation: 0.0
    rc_activations: [7190.0, 3370.0, 8280.0, 9980.0]
    cutoff_voltage: 2.0
    # The charger is that of the data set's 1C charge.
    charge_current: 2.5
    charge_voltage: 3.6
    fitted_percentage_range: [0.06, 1.0]
    fitted_current_range: [-20.5, 7.94]
    fitted_temperature_range: [-15.0, 31.0]
