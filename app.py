"""The GCB app: `streamlit run app.py`, or `gcb app`."""

from gcb.ui.shell import Page, run
from pages import concepts, explore, label, leakage, models, overview, predict, train


def main() -> None:
    """Each page's file calls this too: a deep link to a fresh server runs that file alone."""
    run(
        [
            Page("Explore", "hub", explore.render),
            Page("Overview", "grid_on", overview.render),
            Page("Concepts", "tune", concepts.render),
            Page("Label", "label", label.render),
            Page("Leakage", "rule", leakage.render),
            Page("Predict", "playlist_add_check", predict.render),
            Page("Train", "upload_file", train.render),
            Page("Models", "inventory_2", models.render),
        ]
    )


if __name__ == "__main__":
    main()
