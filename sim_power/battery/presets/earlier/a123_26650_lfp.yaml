# Pack: A123 26650, one LiFePO4 cell rated 2.5 Ah
# Basis: fitted
# Source: A. Kawakita de Souza (2021), Lithium-ion Battery OCV and Dynamic Test Data of a LiFePO4
# cylindrical cell, doi:10.17632/p8kf893yv3.1, CC BY 4.0. Fitted by sim-power fit to a dynamic test
# and the C/30 discharge, at 25 °C only.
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
    ocv_voltages: [1.9986, 2.2331, 2.4404, 2.5794, 2.6626, 2.7192, 2.7618, 2.7975, 2.8287, 2.8555,
      2.9009, 2.9207, 2.9557, 2.9859, 3.0128, 3.0591, 3.0885, 3.1145, 3.1505, 3.1639, 3.1707, 3.174,
      3.1754, 3.1863, 3.1902, 3.2199, 3.2387, 3.2528, 3.269, 3.2805, 3.284, 3.288, 3.2907, 3.3107,
      3.3208, 3.3262, 3.3398, 3.3414, 3.3525, 3.3718, 3.3881, 3.4119, 3.446, 3.4966, 3.59]
    resistance: 0.009246
    rc_resistances: [0.009215, 0.018]
    rc_time_constants: [11.73, 110.0]
    resistance_percentages: [0.0, 0.200102, 0.323677, 0.601597, 1.0]
    resistance_factors: [1.054, 1.053, 1.027, 0.986, 0.934]
    rc_resistance_factors: [1.268, 1.268, 1.049, 0.754, 0.929, 0.988, 0.987, 1.112, 1.05, 0.851]
    cutoff_voltage: 2.0
    # The charger is that of the data set's 1C charge.
    charge_current: 2.5
    charge_voltage: 3.6
