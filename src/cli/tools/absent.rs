//! Stands in for the developer's tools, in a build without the feature `tools`.

use super::toolbox::Toolbox;

pub(super) const ALL: Option<Toolbox> = None;
pub(super) const OF_OWN_PROGRAM: Option<Toolbox> = None;
