from fourops.cli import main

main()
