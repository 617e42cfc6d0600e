from probrepl.cli import start

start()
