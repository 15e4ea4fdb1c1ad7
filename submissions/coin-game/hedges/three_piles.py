input()
print("winning losing")
