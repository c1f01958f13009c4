"""The load cells of the worked examples."""

CORNERS = {
    'load_cell_names': ['lf', 'rf', 'lr', 'rr'],
    'load_cell_x': [0.1, 0.1, -0.1, -0.1],
    'load_cell_y': [0.05, -0.05, 0.05, -0.05],
}
