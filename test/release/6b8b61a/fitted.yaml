# Fitted by sim-power fit to whole.csv (1.1 mV RMS), with the slow discharge slow.csv.
# Not determined by the logs:
# - Under 7% charge: no log under load goes there, so resistances are extrapolated.
# - Cold and heat: the logs have no temperature_c. Add logs at two temperatures.
# - Self-heating: no measured temperature follows the load clearly, so it is off.
# - Charger: no log holds a whole charge, so it charges at 1C. Set charge_current.
/**/battery:
  ros__parameters:
    kind: "battery"
    # One logged cell or pack: add series and parallel to scale it.
    capacity: 1.97
    ocv_percentages: [0.0, 0.0325, 0.0375, 0.0575, 0.075, 0.085, 0.0875, 0.1, 0.105, 0.1125, 0.1575,
      0.17, 0.1725, 0.1775, 0.2, 0.3, 0.4, 0.44, 0.4475, 0.455, 0.4625, 0.4775, 0.48, 0.495, 0.5,
      0.6, 0.7, 0.77, 0.7725, 0.775, 0.7975, 0.8, 0.8225, 0.84, 0.8425, 0.8775, 0.9, 0.9175, 0.94,
      0.9425, 0.945, 0.955, 0.96, 0.9975, 1.0]
    ocv_voltages: [3.0086, 3.2666, 3.3003, 3.3598, 3.4168, 3.4448, 3.4509, 3.4583, 3.4594, 3.4661,
      3.4941, 3.4993, 3.5051, 3.5055, 3.5197, 3.5815, 3.6428, 3.6676, 3.673, 3.6755, 3.682, 3.6903,
      3.6903, 3.7009, 3.7072, 3.8056, 3.9045, 3.9725, 3.9783, 3.9783, 4.0018, 4.0019, 4.0252,
      4.0399, 4.0453, 4.0779, 4.1022, 4.1178, 4.1411, 4.1411, 4.1471, 4.1543, 4.1618, 4.1962,
      4.2057]
    # At 25 °C, and times the factors where those follow.
    resistance: 0.03997
    rc_resistances: [0.02993]
    rc_time_constants: [24.91]
    cutoff_voltage: 3.0
    charge_current: 1.8
    charge_voltage: 4.23
    charge_voltage_drop: 0.0243
    # What the logs covered. A run well outside it gets a warning.
    fitted_percentage_range: [0.07, 1.0]
    fitted_current_range: [-7.0, 1.0]
