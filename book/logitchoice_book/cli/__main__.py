from logitchoice_book.cli import main

main()
