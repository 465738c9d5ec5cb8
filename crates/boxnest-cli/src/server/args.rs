//! The command line of `serve`.

use boxnest_io::{
    Encoding, ManyOuters, Options, ReadOptions, RuleOptions, RunOptions, Tolerance, parse_encoding,
};
use clap::Args;

#[derive(Args)]
#[command(mut_arg("on", |on| on.help("Count only the outers whose fields equal the \"key\" of the request")))]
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
    /// The encoding of the file of --outers, if it has no byte order mark [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding, requires = "outers")]
    encoding: Option<&'static Encoding>,
    /// Widen each outer on every side, by an amount or a share such as 2%. Below zero, demand room
    #[arg(long, value_name = "T", allow_hyphen_values = true, requires = "outers")]
    tolerance: Option<Tolerance>,
    /// Take tiles in Web Mercator metres, not degrees
    #[arg(long, requires = "outers")]
    mercator: bool,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    pub many: ManyOuters,
}

impl Serve {
    pub fn options(&self) -> Options {
        Options {
            run: self.run.clone(),
            many: self.many.clone(),
            rule: RuleOptions { tolerance: self.tolerance, mercator: self.mercator, y_down: false },
            read: ReadOptions { encoding: self.encoding, ..ReadOptions::default() },
            ..Options::default()
        }
    }
}
