"""Figures from independent solvers, in opening bets a round."""

# By exact enumeration off a full shoe, confirmed by simulation. An infinite deck's chart is best play.
BEST_PLAY = {"six-deck": -0.045932075, "single-deck": 0.063233152, "sutton-barto": -0.043113105}
BEST_CHART = BEST_PLAY | {"six-deck": -0.045936919, "single-deck": 0.06315885}
SIX_DECK_CHART_ON_A_LASTING_SHOE = -0.046053  # 850 million rounds, standard error 0.000033

# Eric Farmer's analyser (github.com/possibly-wrong/blackjack, a1f7dbb), strategy CDZ-.
# The options are on top of `casino` without late surrender.
CASINO_BEST_PLAY = [
    ({"decks": 1}, 0.0018193431),
    ({"decks": 2, "dealer_hits_soft_17": True}, -0.0038044508),
    ({}, -0.0040287024),
    ({"late_surrender": True}, -0.0033026804),
    ({"dealer_hits_soft_17": True}, -0.0061538912),
    ({"max_hands": 2}, -0.004568863),
    ({"dealer_hits_soft_17": True, "natural_pays": 1.2}, -0.0197507875),
    ({"decks": 8}, -0.0043058063),
]
# The same source. Six decks, by up card: 17 to 21, bust, natural.
DEALER_TOTALS = {
    1: [
        0.130016630797,
        0.130821556146,
        0.130593949545,
        0.130909691306,
        0.053503534302,
        0.11547296588,
        0.308681672026,
    ],
    2: [0.139656400295, 0.134388626745, 0.130019654643, 0.124018883212, 0.118412729547, 0.353503705557, 0.0],
    6: [0.165706610893, 0.106194044241, 0.106431238253, 0.101550922556, 0.097275579696, 0.422841604362, 0.0],
    10: [
        0.111914009068,
        0.111668756047,
        0.111944606076,
        0.340013898927,
        0.034817376557,
        0.212470935319,
        0.077170418006,
    ],
}

# Hugues Hoppe's notebook (github.com/hhoppe/blackjack, 2108a04): the first move against 2 to 10, then ace.
CASINO_CHART = {
    "hard 5": "HHHHHHHHHH",
    "hard 6": "HHHHHHHHHH",
    "hard 7": "HHHHHHHHHH",
    "hard 8": "HHHHHHHHHH",
    "hard 9": "HDDDDHHHHH",
    "hard 10": "DDDDDDDDHH",
    "hard 11": "DDDDDDDDDH",
    "hard 12": "HHSSSHHHHH",
    "hard 13": "SSSSSHHHHH",
    "hard 14": "SSSSSHHHHH",
    "hard 15": "SSSSSHHHUH",
    "hard 16": "SSSSSHHUUU",
    "hard 17": "SSSSSSSSSS",
    "hard 18": "SSSSSSSSSS",
    "hard 19": "SSSSSSSSSS",
    "hard 20": "SSSSSSSSSS",
    "soft 13": "HHHDDHHHHH",
    "soft 14": "HHHDDHHHHH",
    "soft 15": "HHDDDHHHHH",
    "soft 16": "HHDDDHHHHH",
    "soft 17": "HDDDDHHHHH",
    "soft 18": "SDDDDSSHHH",
    "soft 19": "SSSSSSSSSS",
    "soft 20": "SSSSSSSSSS",
    "2,2": "PPPPPPHHHH",
    "3,3": "PPPPPPHHHH",
    "4,4": "HHHPPHHHHH",
    "5,5": "DDDDDDDDHH",
    "6,6": "PPPPPHHHHH",
    "7,7": "PPPPPPHHHH",
    "8,8": "PPPPPPPPPP",
    "9,9": "PPPPPSPPSS",
    "10,10": "SSSSSSSSSS",
    "A,A": "PPPPPPPPPP",
}
CASINO_CHART_WITHOUT_SURRENDER_ON_A_LASTING_SHOE = -0.00427  # simulated, good to about 0.00002
