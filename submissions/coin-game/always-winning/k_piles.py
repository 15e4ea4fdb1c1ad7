input()
print("winning")
