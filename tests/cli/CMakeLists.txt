add_pytest(cli)
