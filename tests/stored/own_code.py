"""The user's code that the stored runs and sweeps were made with."""


def leak(rate):
    def lower_thresholds(net, step):
        net.exc.threshold[step % 24] -= rate

    return lower_thresholds


def ramp(drive):
    return min(max(0.5 + 2 * drive, 0.0), 1.0)


def parity(recording):
    return {"parity": "odd" if recording.activity.sum() % 2 else "even"}
