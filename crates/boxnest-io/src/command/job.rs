//! From the user's options to a job.

use super::outers::read_outers;
use crate::check::{Checker, Keying, Outers, Search, Target};
use crate::model::{Error, InFile, Problem, Result, message};
use crate::report::Detail;
use crate::run::Job;
use crate::source::PhotoFolder;
use crate::value::{Against, Needs, Options, Request, parse_box, thread_count};
use boxnest::Role;

pub fn prepare(options: &Options, needs: Needs, search: Search, detail: Detail) -> Result<Job> {
    let rule = options.rule;
    let outer = &options.outer;
    let tolerance = rule.tolerance.unwrap_or_default();
    let keys = outer
        .on
        .as_deref()
        .map(|on| on.split_once('=').unwrap_or((on, on)))
        .map(|(a, b)| [a.trim(), b.trim()]);
    if keys.is_some() && outer.outers.is_none() {
        return Err(Error::new(message!(
            "`--on` chooses among many outers; give them with `--outers FILE`"
        )));
    }
    let keying = keys.map(|keys| Keying { is_file_name: keys.contains(&"file") });
    let target = match (&outer.outer, &outer.outers, outer.against) {
        (Some(text), None, None) => {
            let outer = parse_box(Role::Outer, text, rule.mercator)
                .map_err(|problems| Error::new(Problem::join(&problems)).within("--outer"))?;
            Target::One { outer, widened: tolerance.widen(outer) }
        }
        (None, Some(path), None) => {
            let outers = Outers::new(
                read_outers(path, options, keys.map(|keys| keys[1]).zip(keying))?,
                keying,
                tolerance,
            )
            .in_file(path)?;
            Target::Any(Box::new(outers), search)
        }
        (None, None, _) => Target::Own,
        _ => return Err(Error::new("give only one of outer, outers and against")),
    };
    let checker = Checker { target, tolerance };
    let against = if checker.is_own() { outer.against.unwrap_or_default() } else { Against::Given };
    let read = options.read.clone();
    let watch = options.watch.clone();
    let fields = read.carry.iter().cloned().chain(keys.map(|keys| keys[0].into())).collect();
    let folder = read.images.as_ref().filter(|images| images.is_dir());
    let photos =
        folder.map(|folder| PhotoFolder::new(folder, !read.no_exif, &watch)).transpose()?;
    if let Some(images) = &read.images {
        images.metadata().in_file(images)?;
    }
    let request = Request {
        read,
        against,
        fields,
        reads_images: photos.is_some(),
        y_down: rule.y_down,
        needs,
        watch,
        ..Request::default()
    };
    Ok(Job {
        request,
        checker,
        photos,
        detail,
        threads: thread_count(options.threads),
        allows_empty: options.allow_empty,
    })
}
