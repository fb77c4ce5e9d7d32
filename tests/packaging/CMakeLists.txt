add_pytest(packaging)
