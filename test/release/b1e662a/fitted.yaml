# Fitted by sim-power fit to drive.csv (1.1 mV RMS).
# Not determined by the logs:
# - Full charge: 100% is the logs' fullest moment, and the open-circuit voltage comes from loaded
# rows. A slow discharge from full, as --ocv, settles both.
# - Cold and heat: the logs have no temperature_c. Add logs at two temperatures.
# - Self-heating: no measured temperature follows the load clearly, so it is left off.
# - Charger: no log holds a whole charge, so it charges at 1C. Set charge_current.
/**/battery:
  ros__parameters:
    kind: "battery"
    # One logged cell or pack: add series and parallel to scale it.
    capacity: 1.834
    ocv_percentages: [0.0, 0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45,
      0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.975, 0.99, 1.0]
    ocv_voltages: [3.4114, 3.4286, 3.454, 3.4682, 3.4826, 3.4966, 3.5253, 3.5542, 3.5829, 3.6112,
      3.6399, 3.6687, 3.6967, 3.7415, 3.7871, 3.8334, 3.879, 3.9249, 3.9709, 4.0164, 4.0623, 4.1082,
      4.154, 4.1774, 4.1907, 4.1997]
    # At 25 °C, and times the factors where those follow.
    resistance: 0.03999
    rc_resistances: [0.02998]
    rc_time_constants: [24.95]
    cutoff_voltage: 3.0
    charge_current: 1.8
    charge_voltage: 4.23
    charge_voltage_drop: 0.0303
