"""Records a program's model calls through a proxy, and plays the program again against them."""
