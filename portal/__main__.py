from portal.cli.main import main

main(prog_name="voiceproof")
