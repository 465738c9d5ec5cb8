//! The twins of the options for reading, which are about the file of `--outers`. They are made from
//! the declaration of [`ReadOptions`], so a new option has its twin at once.

use std::ffi::OsString;

use clap::builder::Resettable;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

use super::read_options::ReadOptions;

#[derive(Clone, Debug, Default)]
pub struct OuterReading {
    pub options: ReadOptions,
    /// The flags that were given, as the user spelt them.
    pub given: Vec<String>,
}

/// Outers are checked in no image, so these have no twin.
const ABOUT_IMAGES: [&str; 2] = ["images", "no-exif"];

fn originals() -> Command {
    ReadOptions::augment_args(Command::new("").no_binary_name(true))
}

fn long_name(original: &Arg) -> Option<&str> {
    original.get_long().filter(|name| !ABOUT_IMAGES.contains(name))
}

/// Whether the option of this name, without its dashes, has a twin.
pub fn has_twin(option: &str) -> bool {
    originals().get_arguments().any(|original| long_name(original) == Some(option))
}

fn id_of_twin(original: &Arg) -> String {
    format!("outer_{}", original.get_id())
}

fn twin(original: &Arg) -> Option<Arg> {
    let name = long_name(original)?;
    let twin = original.clone().id(id_of_twin(original)).long(format!("outer-{name}"));
    let twin = twin
        .overrides_with(Resettable::<clap::Id>::Reset)
        .group(Resettable::<clap::Id>::Reset)
        .help_heading("Many outers");
    // The help of `--outers` names them all in one line. These are the ones that most runs need.
    Some(match name {
        "columns" => twin.help(
            "The columns that hold the outer, in each row or in the file of --outers; two are a width and a height",
        ),
        "id" => twin.help("The column that names each outer"),
        "layer" => twin.help("The layer or sheet that holds the outers"),
        _ => twin.hide(true),
    })
}

impl Args for OuterReading {
    fn augment_args(command: Command) -> Command {
        command.args(originals().get_arguments().filter_map(twin))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for OuterReading {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        // The values have been split at their commas already.
        let command = originals().mut_args(|original| original.value_delimiter(None));
        let mut words = Vec::<OsString>::new();
        let mut given = Vec::new();
        for original in command.get_arguments() {
            let Some(name) = long_name(original) else { continue };
            let id = id_of_twin(original);
            if matches.value_source(&id) != Some(clap::parser::ValueSource::CommandLine) {
                continue;
            }
            given.push(format!("--outer-{name}"));
            if !original.get_action().takes_values() {
                words.push(format!("--{name}").into());
                continue;
            }
            for value in matches.get_raw(&id).into_iter().flatten() {
                let mut word = OsString::from(format!("--{name}="));
                word.push(value);
                words.push(word);
            }
        }
        let options = ReadOptions::from_arg_matches(&command.try_get_matches_from(words)?)?;
        Ok(Self { options, given })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
