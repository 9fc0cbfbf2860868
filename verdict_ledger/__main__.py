from verdict_ledger.cli.main import main

main()
