//! Values that lost their leading zeros or their last digits on the way through a program.

use belay_protocol::review::{Warning, WarningCode};
use belay_protocol::words::{clip, counted};

use super::comparison::Trees;
use super::links::Overlay;
use crate::identity::{self, DAMAGES};

/// The links, in order, whose only change is such damage.
pub fn links(overlay: &Overlay) -> impl Iterator<Item = (usize, WarningCode)> {
    overlay.differing().filter_map(|link| {
        let [old, new] = overlay.values(link);
        Some((link, identity::damage(&old?.text(), &new?.text())?))
    })
}

pub fn warnings(trees: &Trees) -> Vec<Warning> {
    let damaged: Vec<_> = links(&trees.overlay).collect();
    let warning = |(code, what): (WarningCode, &str)| {
        let mut links = damaged.iter().filter(|it| it.1 == code);
        let (first, count) = (links.next()?.0, 1 + links.count());
        let [old, new] = trees.overlay.values(first).map(|value| Some(clip(&value?.text(), 30)));
        let (place, values) = (clip(&trees.pointer(first), 60), counted(count, "value"));
        let example = if count > 1 { ", for example," } else { "" };
        let message = format!("{values} {what}: {place}{example} went from {} to {}.", old?, new?);
        Some(Warning { code, message })
    };
    DAMAGES.into_iter().filter_map(warning).collect()
}
