# Pack: LG 18650HG2, one NMC cell rated 3 Ah, of which 2.8 Ah lie above 2.8 V
# Basis: fitted
# Source: P. Kollmeyer, C. Vidal, M. Naguib, M. Skells (2020), LG 18650HG2 Li-ion Battery Data,
# doi:10.17632/cp3473x7xv.3, CC BY 4.0. Fitted by sim-power fit to seven drive cycles and two 1C
# discharges from 25 to -20 °C, and the C/20 discharge.
/**/battery:
  ros__parameters:
    kind: "battery"
    technology: "LION"
    num_cells: 1
    capacity: 2.778
    ocv_percentages: [0.0, 0.0025, 0.005, 0.0075, 0.0125, 0.015, 0.02, 0.025, 0.03, 0.04, 0.05, 0.1,
      0.1125, 0.1225, 0.1325, 0.15, 0.165, 0.1775, 0.1875, 0.2, 0.24, 0.25, 0.29, 0.3, 0.345, 0.4,
      0.45, 0.5, 0.57, 0.6, 0.63, 0.645, 0.7, 0.7375, 0.8, 0.83, 0.8525, 0.87, 0.9, 0.9375, 0.9625,
      0.9725, 0.9825, 0.9925, 1.0]
    ocv_voltages: [2.8559, 2.8873, 2.9157, 2.9407, 2.983, 3.0016, 3.0344, 3.0635, 3.0893, 3.1335,
      3.1701, 3.316, 3.3591, 3.3873, 3.4187, 3.4587, 3.4775, 3.4985, 3.509, 3.5207, 3.5468, 3.5532,
      3.5713, 3.5758, 3.6045, 3.633, 3.6784, 3.727, 3.7983, 3.8279, 3.851, 3.8663, 3.9103, 3.9376,
      4.009, 4.036, 4.0525, 4.0591, 4.0745, 4.1054, 4.1232, 4.1332, 4.1459, 4.1652, 4.1846]
    resistance: 0.01575
    rc_resistances: [0.00301, 0.004295, 0.01283, 0.002165]
    rc_time_constants: [0.5743, 9.8, 52.08, 1000.0]
    resistance_percentages: [0.0, 0.05, 0.1, 0.15, 0.22, 0.32, 0.45, 0.6, 0.75, 0.9, 1.0]
    resistance_factors: [0.5191, 0.5806, 0.7135, 0.9425, 0.9066, 0.9381, 0.9891, 1.022, 0.9869,
      0.7558, 0.6405]
    rc_resistance_factors: [5.184, 5.014, 2.401, 1.373, 1.409, 1.25, 1.064, 0.8729, 0.9656, 1.922,
      3.843, 2.398, 2.121, 2.408, 2.654, 1.277, 0.6375, 0.739, 1.522, 1.324, 2.118, 1.574, 0.4864,
      0.373, 0.4671, 0.8776, 1.49, 1.447, 1.152, 0.696, 0.4218, 0.2868, 0.5967, 9.986, 6.882, 7.016,
      7.594, 12.5, 4.267, 1.153, 0.6933, 0.7218, 2.475, 8.353]
    resistance_activation: 530.0
    rc_activations: [5660.0, 1040.0, 2950.0, 4960.0]
    butler_volmer_voltage: 0.3051
    diffusion_gains: [0.003335, 0.01327]
    diffusion_time_constants: [17.39, 3000.0]
    diffusion_activation: 4770.0
    cutoff_voltage: 2.8
    # One cell in a test chamber; a cell inside a pack is cooled less.
    compute_temperature: true
    heat_capacity: 128.0
    heat_dissipation_rate: 0.52
    # No charge was fitted: this is a usual 1C charger.
    charge_current: 3.0
    charge_voltage: 4.2
    charge_voltage_drop: 0.0154
    charge_termination_current: 0.05
    fitted_percentage_range: [0.02, 1.0]
    fitted_current_range: [-17.2, 6.0]
    fitted_temperature_range: [-20.0, 27.0]
