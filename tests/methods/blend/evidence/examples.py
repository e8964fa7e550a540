"""Posts and drafts that bring out every signal. Add to them where a new one stays at zero."""

import random
from datetime import UTC, datetime, timedelta

from communities import FILLER, TOPICS

from tagsmith import Post

END = datetime(2024, 10, 26, 12, tzinfo=UTC)  # a Saturday, and nearly Halloween
MINE = "left0"  # the rules' own account
LEAVER = "leaver"  # all of whose posts are forgotten
SUBJECTS = TOPICS | {
    "Gardening": "seedlings mulch trowel slugs compost tomatoes 🌱 @allotment",
    "Caturday": "kitten purring whiskers nap tabby 🐈 https://cats.example/a",
    "bike_lanes": "bike lanes cycling pedal council",
    "東京": "東京 ラーメン 電車",
}


def _posts():
    """Two camps for over a year, ever busier, and then a flood."""
    rng = random.Random(0)

    def post(days_ago, author, *tags):
        subject = rng.choice(list(SUBJECTS))
        words = rng.sample(SUBJECTS[subject].split(), rng.randint(1, 3))
        words += rng.sample(FILLER.split(), rng.randint(0, 8))
        rare = rng.sample(range(100, 200), rng.choice([0, 0, 0, 0, 1, 1, 1, 7]))
        tags += (subject, *(f"{'Walk' if 'left' in str(author) else 'Talk'}{n}" for n in rare))
        time = None if days_ago is None else END - timedelta(days_ago)
        return Post(" #".join([" ".join(words), *tags]), author, time)

    for days_ago in (700, 690):
        yield post(days_ago, "left1", "Expo2022", "Vote22", "Goals2050")
    for days_ago in sorted((400 * rng.random() ** 3 for _ in range(330)), reverse=True):
        camp, number = rng.choice(["left", "right"]), int(12 * rng.random() ** 2)
        yield post(days_ago, f"{camp}{number}", *(camp + end for end in rng.sample("ABCDEF", 2)))
        if rng.random() < 0.1:  # with no author, with no time, or late
            yield post(*rng.choice([(days_ago, None), (None, "left2"), (days_ago + 2, "right2")]))
    yield post(365, "right3", "Halloween")
    for days_ago, tags in ((5.2, "#Day7 #Part03"), (4.2, "#Day8"), (3.2, "#Day9 #Part04")):
        yield Post(f"Heron watch {tags}", "diarist", END - timedelta(days_ago))
    yield post(0.6, "right4", "Day12")
    yield post(0.5, LEAVER, "leftA", "Farewell")
    for minutes in range(40, 0, -1):
        yield post(minutes / 1440, "flooder" if minutes % 3 else MINE, "Deals2024")


POSTS = [post.but(id=number) for number, post in enumerate(_posts())]
# Among them are the oldest and the newest.
FORGOTTEN = [p for p in POSTS if int(p.id) % 7 == 0 or p.author == LEAVER or p is POSTS[-1]]
DRAFTS = [
    Post(""),
    Post("Really new Sourdough starter, and the sourdough crumb again", MINE, END),
    Post("Bike lanes: my helmet and the Council #CleanEnergy #Walk101 #Unheard", "right1", END),
    Post("Slugs ate my seedlings 🌱 so I mulched the raised beds @allotment @nobody", "left3"),
    Post("My tabby kitten carving pumpkins https://cats.example/b", "flooder", END + timedelta(1)),
    Post("heron nest at the expo #Goals2050", "left1", "2026-03-02T23:30-08:00"),
    Post("Expo 2022 had a solar turbine #leftB", "right0", END - timedelta(300)),
    Post("Rest in peace. He has died in hospital, and loved his kitten", "stranger", END),
    Post("Meine Katze schläft heute wieder auf dem Sourdough", None, END),
    Post("東京でラーメンを食べた", LEAVER, END),
    Post("The heron is back at the nest", "diarist", END),
    Post("We hiked"),
    Post("Zorbly quux, zorbly quux and Dragon Boat kombucha", "right5"),
]
