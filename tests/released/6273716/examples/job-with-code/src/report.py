import ray


@ray.remote
def square(number: int) -> int:
    return number * number


print(sum(ray.get([square.remote(number) for number in range(100)])))
