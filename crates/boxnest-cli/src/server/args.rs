//! The command line of `serve`.

use std::path::PathBuf;

use boxnest_io::{Doubt, Encoding, Options, Tolerance, parse_encoding};
use clap::Args;

#[derive(Args)]
pub struct Serve {
    /// The address and port to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    pub bind: String,
    /// Answer browsers from this origin, such as https://map.example.org; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    pub allow_origin: Vec<String>,
    /// Also answer to this name, beside localhost and addresses, as behind a proxy; may be repeated
    #[arg(long, value_name = "NAME", value_parser = super::hosts::parse_name)]
    pub allow_host: Vec<String>,
    /// Hold the boxes of this file, and say at /v1/locate which of them contain a box
    #[arg(long, value_name = "FILE")]
    pub outers: Option<PathBuf>,
    #[command(flatten)]
    pub held: HeldOptions,
}

/// The options of `scan` that say how outers are read and compared.
#[derive(Args)]
#[group(requires = "outers")]
#[command(next_help_heading = "With --outers")]
pub struct HeldOptions {
    /// The field that names each outer
    #[arg(long, value_name = "FIELD")]
    outer_id: Option<String>,
    /// The layer of the outers
    #[arg(long, value_name = "NAME")]
    outer_layer: Option<String>,
    /// The columns that hold each outer
    #[arg(long, value_name = "A,B,C,D", value_delimiter = ',')]
    outer_columns: Option<Vec<String>>,
    /// Let outers that are not rectangles stand as their envelopes
    #[arg(long)]
    outer_envelopes: bool,
    /// The encoding of text without a byte order mark [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// Let a file with no outers pass
    #[arg(long)]
    allow_empty: bool,
    /// Go on despite the doubt with this code, such as two-systems; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<Doubt>,
    /// Count only the outers whose FIELD equals the "key" of the request
    #[arg(long, value_name = "FIELD")]
    on: Option<String>,
    /// Call a box contained if several outers cover it together
    #[arg(long)]
    union: bool,
    /// Widen each outer on every side, by an amount or a share such as 2%. Below zero, demand room
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    tolerance: Option<Tolerance>,
    /// Take tiles in Web Mercator metres, not degrees
    #[arg(long)]
    mercator: bool,
    /// These let scan's command line serve here. Every answer lists all outers, and names no side.
    #[arg(long, hide = true)]
    all_outers: bool,
    #[arg(long, hide = true)]
    y_down: bool,
}

impl Serve {
    pub fn options(&self) -> Options {
        let held = &self.held;
        let mut options = Options { allow_empty: held.allow_empty, ..Options::default() };
        options.allow.clone_from(&held.allow);
        options.outer.outers.clone_from(&self.outers);
        options.outer.outer_id.clone_from(&held.outer_id);
        options.outer.outer_layer.clone_from(&held.outer_layer);
        options.outer.outer_envelopes = held.outer_envelopes;
        options.outer.on.clone_from(&held.on);
        options.outer.union = held.union;
        options.read.outer_columns.clone_from(&held.outer_columns);
        options.read.encoding = held.encoding;
        options.rule.tolerance = held.tolerance;
        options.rule.mercator = held.mercator;
        options
    }
}
