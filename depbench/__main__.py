from depbench.cli import main

main()
