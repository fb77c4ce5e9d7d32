pytest_plugins = ["command_fixtures"]
