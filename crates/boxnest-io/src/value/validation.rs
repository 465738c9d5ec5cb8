//! Which options go together, for the command and for Python alike.

use super::options::{Against, FilterOptions, Keep, Options, SplitOptions};
use crate::model::{Error, Message, Position, Result, message};

/// Each rule is whether it is broken, and what to say if so. The first that is broken is the error.
fn refuse_first(rules: impl IntoIterator<Item = (bool, Message)>) -> Result<()> {
    match rules.into_iter().find(|(is_broken, _)| *is_broken) {
        Some((_, why)) => Err(Error::new(why)),
        None => Ok(()),
    }
}

impl Options {
    pub fn validate(&self) -> Result<()> {
        let Self { outer, many, .. } = self;
        let sources = [outer.outer.is_some(), many.outers.is_some(), outer.against.is_some()];
        refuse_first([
            (
                !many.on.is_empty() && many.outers.is_none(),
                message!("`--on` chooses among many outers; give them with `--outers FILE`"),
            ),
            (
                many.union && many.outers.is_none(),
                message!("`--union` puts many outers together; give them with `--outers FILE`"),
            ),
            (
                sources.into_iter().filter(|&is_given| is_given).count() > 1,
                message!("give only one of `--outer`, `--outers` and `--against`"),
            ),
        ])?;
        if self.ignores_pointless { Ok(()) } else { self.refuse_pointless() }
    }

    fn refuse_pointless(&self) -> Result<()> {
        let Self { outer, many, read, .. } = self;
        let twin = many.read.given.iter().find(|flag| *flag != "--outer-columns");
        let needs_outers = |is_given: bool, flag: &str| {
            let why =
                message!("`{}` is about a file of outers; name one with `--outers FILE`", flag);
            (is_given && many.outers.is_none(), why)
        };
        refuse_first([
            needs_outers(twin.is_some(), twin.map_or("", |flag| flag)),
            needs_outers(many.outer_envelopes, "--outer-envelopes"),
            needs_outers(outer.all_outers, "--all-outers"),
            (
                many.read.options.columns.is_some() && outer.outer.is_some(),
                message!("`--outer-columns` and `--outer` both give the outer; leave one out"),
            ),
            (
                read.geometry.is_some() && read.columns.is_some(),
                message!("`--geometry` and `--columns` both say where the box is; leave one out"),
            ),
        ])
    }
}

impl SplitOptions {
    pub fn validate(&self, options: &Options) -> Result<()> {
        let has_outers = options.many.outers.is_some();
        let ways = [self.max_zoom.is_some(), self.zoom.is_some(), has_outers];
        refuse_first([
            (
                ways.into_iter().filter(|&is_given| is_given).count() != 1
                    || options.outer.outer.is_some()
                    || options.outer.against.is_some(),
                message!(
                    "give one of `--max-zoom Z`, `--zoom Z` and `--outers FILE`, to say where each record goes"
                ),
            ),
            (
                !has_outers
                    && (self.best || self.min_inside.is_some() || options.rule.tolerance.is_some()),
                message!(
                    "`--best`, `--min-inside` and `--tolerance` are about outers, and not tiles; leave them out"
                ),
            ),
        ])
    }
}

impl FilterOptions {
    pub fn validate(&self, options: &Options) -> Result<()> {
        options.validate()?;
        refuse_first([
            (
                self.clip && options.many.union,
                message!(
                    "what several outers cover need not be a box, so `--clip` cannot go with `--union`; leave one out"
                ),
            ),
            (
                self.mark && (self.clip || self.grow),
                message!(
                    "`--mark` leaves each box as it is, so it cannot go with `--clip` or `--grow`"
                ),
            ),
            (
                self.trust_index && self.mark && self.keeps_every_position(),
                message!(
                    "`--trust-index` leaves disjoint records unread; with `--mark`, give `--keep contained,straddling`"
                ),
            ),
        ])?;
        if self.trust_index {
            self.validate_trusted_index(options)?;
        }
        if self.grow {
            self.validate_growing(options)?;
        }
        Ok(())
    }

    fn validate_trusted_index(&self, Options { outer, many, .. }: &Options) -> Result<()> {
        refuse_first([
            (
                self.rejects.is_some() || self.keeps(Position::Disjoint),
                message!(
                    "`--trust-index` leaves disjoint records unread, so it cannot go with \
                     `--rejects` or `--keep disjoint`"
                ),
            ),
            (
                self.keep.contains(&Keep::Empty),
                message!(
                    "`--trust-index` leaves records with no box unread, so it cannot go with \
                     `--keep empty`"
                ),
            ),
            (
                outer.outer.is_none() && many.outers.is_none(),
                message!(
                    "`--trust-index` needs a window to look up; give `--outer BOX` or `--outers FILE`"
                ),
            ),
        ])
    }

    fn validate_growing(&self, options: &Options) -> Result<()> {
        let against = options.outer.against;
        refuse_first([
            (
                !matches!(against, Some(Against::Parent | Against::StoredBbox)),
                message!(
                    "`--grow` enlarges parents or stored bboxes; say which with `--against parent` \
                     or `--against bbox`"
                ),
            ),
            (
                self.clip,
                message!("`--grow` leaves each inner as it is, so it cannot go with `--clip`"),
            ),
            (
                options.read.parts && against == Some(Against::Parent),
                message!("`--grow` enlarges boxes and not their parts; leave out `--parts`"),
            ),
            (
                options.rule.tolerance.unwrap_or_default().demands_room(),
                message!(
                    "`--grow` makes edges meet, and leaves no room; give no negative `--tolerance`"
                ),
            ),
        ])
    }
}
