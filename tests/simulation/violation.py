"""What the simulation raises."""

PROPERTIES = {
    1: "never wrongly green",
    2: "never wrongly merged",
    3: "nothing lost or doubled",
    4: "never stuck",
    5: "green when it must be",
    6: "merged when it must be",
}


class Violation(AssertionError):
    def __init__(self, number, message):
        super().__init__(f"Property {number}, {PROPERTIES[number]}: {message}")
        self.number = number
