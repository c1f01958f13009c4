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
    ocv_voltages: [2.8548, 2.8861, 2.9145, 2.9397, 2.9824, 3.0009, 3.0339, 3.0631, 3.0891, 3.1335,
      3.1703, 3.3166, 3.36, 3.3877, 3.4194, 3.4604, 3.4789, 3.4997, 3.5098, 3.5209, 3.5466, 3.5526,
      3.5703, 3.5749, 3.6032, 3.632, 3.6779, 3.7267, 3.7985, 3.8281, 3.8517, 3.8669, 3.9112, 3.939,
      4.0102, 4.0371, 4.0532, 4.0602, 4.0755, 4.1067, 4.1244, 4.1343, 4.1469, 4.1657, 4.1849]
    resistance: 0.01582
    rc_resistances: [0.002987, 0.004711, 0.01236, 0.001834]
    rc_time_constants: [0.5884, 11.11, 52.38, 1000.0]
    resistance_percentages: [0.0, 0.05, 0.1, 0.15, 0.22, 0.32, 0.45, 0.6, 0.75, 0.9, 1.0]
    resistance_factors: [0.5264, 0.5789, 0.7089, 0.9371, 0.9143, 0.9452, 0.9936, 1.013, 0.9807,
      0.7671, 0.6491]
    rc_resistance_factors: [5.182, 5.133, 2.488, 1.42, 1.411, 1.245, 1.059, 0.8815, 0.9831, 1.95,
      3.911, 2.188, 1.92, 2.189, 2.556, 1.222, 0.6139, 0.7259, 1.548, 1.344, 1.93, 1.4, 0.5322,
      0.4082, 0.5111, 0.9194, 1.532, 1.456, 1.156, 0.689, 0.4117, 0.2818, 0.6673, 11.95, 8.146,
      8.126, 8.952, 15.06, 4.938, 1.159, 0.6814, 0.8522, 3.172, 10.92]
    resistance_activation: 570.0
    rc_activations: [5640.0, 810.0, 3070.0, 4840.0]
    butler_volmer_voltage: 0.3064
    diffusion_gains: [0.002917, 0.01342]
    diffusion_time_constants: [14.46, 3000.0]
    diffusion_activation: 4880.0
    cutoff_voltage: 2.8
    # One cell in a test chamber; a cell inside a pack is cooled less.
    compute_temperature: true
    heat_capacity: 128.0
    heat_dissipation_rate: 0.52
    # No charge was fitted: this is a usual 1C charger.
    charge_current: 3.0
    charge_voltage: 4.2
    charge_voltage_drop: 0.0151
    charge_termination_current: 0.05
    fitted_percentage_range: [0.02, 1.0]
    fitted_current_range: [-17.2, 6.0]
    fitted_temperature_range: [-20.0, 27.0]
