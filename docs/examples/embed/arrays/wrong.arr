size 10
x = i * 2
y = x + z
