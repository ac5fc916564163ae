//! Keeps the deferred pages that frames have lately drawn from.

use std::collections::BTreeMap;

use crate::{Atlas, Batch, Page, Texture};

/// The most texels of deferred pages that one frame draws from.
const MOST_IN_A_FRAME: usize = 1 << 27;
/// The most texels that are kept besides those that the last frame drew from.
const MOST_IDLE: usize = 1 << 24;

#[derive(Default)]
pub(super) struct ResidentPages {
    /// Each page that is loaded, by its index in the atlas.
    pub(super) pages: BTreeMap<u32, Page>,
    /// For each of those, its fingerprint in the atlas and the last frame that drew from it.
    uses: BTreeMap<u32, (u64, u64)>,
    frame: u64,
}

impl ResidentPages {
    /// Loads what the batches draw from. Past the limit, a batch is emptied. Tells whether any was.
    pub(super) fn provide(&mut self, atlas: &Atlas, batches: &mut [Batch]) -> bool {
        let Self { pages, uses, frame } = self;
        *frame += 1;
        uses.retain(|&page, (fingerprint, _)| {
            atlas.pages().get(page as usize).is_some_and(|it| it.fingerprint() == *fingerprint)
        });
        pages.retain(|page, _| uses.contains_key(page));

        let (mut drawn, mut is_cut_short) = (0, false);
        for batch in batches {
            let Texture::Page(page) = batch.material.texture else { continue };
            let is_counted = uses.get(&page).is_some_and(|(_, last)| last == frame);
            match atlas.deferred_texels(page).filter(|_| !is_counted) {
                Some(texels) if drawn + texels > MOST_IN_A_FRAME => (batch.quads, is_cut_short) = (0..0, true),
                Some(texels) => {
                    drawn += texels;
                    uses.insert(page, (atlas.pages()[page as usize].fingerprint(), *frame));
                }
                None => {}
            }
        }

        let mut idle = Vec::from_iter(uses.iter().map(|(&page, &(_, last))| (last, page)).filter(|it| it.0 < *frame));
        idle.sort_unstable();
        let mut kept = 0;
        for (_, page) in idle.into_iter().rev() {
            kept += atlas.deferred_texels(page).unwrap_or(0);
            if kept > MOST_IDLE {
                uses.remove(&page);
                pages.remove(&page);
            }
        }
        uses.keys().for_each(|&page| _ = pages.entry(page).or_insert_with(|| atlas.load(page)));
        is_cut_short
    }
}
