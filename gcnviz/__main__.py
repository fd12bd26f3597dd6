"""`python -m gcnviz`."""

from gcnviz.cli import main

if __name__ == "__main__":
    main()
