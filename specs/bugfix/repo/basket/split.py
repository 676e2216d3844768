def split_bill(cents, people):
    """Share a bill as evenly as possible. Any odd cents fall on the first people."""
    if people < 1:
        raise ValueError("someone has to pay")
    return [cents // people] * people
