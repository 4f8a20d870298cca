# The area under 4 / (1 + x^2) between 0 and 1 is pi.
size 500000
width = 1 / n
x = (i + 0.5) * width
y = 4 / (1 + x * x)
area = sum y * width
print area
lowest = min y
print lowest
highest = max y
print highest
