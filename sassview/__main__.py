from sassview.cli.main import main

main()
