//! The outers that the server holds, and the routes that ask about them.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::SystemTime;

use axum::http::StatusCode;
use boxnest::Role;
use boxnest_io::{
    Code, Located, Locator, Number, Options, Outcome, Problem, Remark, Result, count_of,
};
use serde_json::json;

use super::api::{Request, giving_the_id_back};
use super::batch::{Accepted, Batch, places_of_items};
use super::boxes::{Raw, SentBox};
use super::reply::Reply;
use crate::terminal;

pub struct Held {
    path: PathBuf,
    options: Options,
    /// A request keeps the outers that it began with, so it never sees a mix.
    current: RwLock<Arc<Loaded>>,
    /// When and why the last attempt to load them again failed. It is null if none did.
    failed_reload: RwLock<serde_json::Value>,
}

/// One reading of the file.
struct Loaded {
    locator: Locator,
    /// The answer of `/v1/outers`.
    description: serde_json::Value,
}

impl Loaded {
    fn doubt_about(&self, inner: &SentBox) -> Option<&Remark> {
        self.locator.doubt_about_tiles().filter(|_| inner.is_tile)
    }

    fn answer(&self, inner: SentBox, key: Option<&str>) -> Result<Reply, Reply> {
        match self.doubt_about(&inner) {
            Some(doubt) => {
                Err(Reply::refusal(StatusCode::UNPROCESSABLE_ENTITY, &doubt.code, &doubt.message))
            }
            None => Ok(reply(&self.locator.locate(inner.bounds, key))),
        }
    }

    fn from_file(path: &std::path::Path, options: &Options) -> Result<Arc<Self>> {
        let locator = Locator::load(path, options)?;
        // The search for a miss builds its tree on first use, which no request should wait for.
        locator.locate(Ok([f64::MAX; 4]), None);
        let description = json!({
            "count": locator.count(),
            "extent": locator.extent().map(|extent| extent.map(Number)),
            "loaded_at": now(),
        });
        Ok(Arc::new(Self { locator, description }))
    }
}

impl Held {
    pub fn load(path: PathBuf, options: Options) -> Result<Self> {
        let current = RwLock::new(Loaded::from_file(&path, &options)?);
        Ok(Self { path, options, current, failed_reload: RwLock::default() })
    }

    /// If the file cannot be read, the outers stay as they were.
    #[cfg(unix)]
    pub fn load_again(&self) {
        let loaded = Loaded::from_file(&self.path, &self.options);
        // The cause names paths of the server, so only its log has that.
        let failure = loaded.as_ref().err().map(|error| json!({"at": now(), "code": error.code}));
        *self.failed_reload.write().unwrap_or_else(PoisonError::into_inner) = json!(failure);
        match loaded {
            Ok(loaded) => {
                // The old outers are freed after the lock is, since that takes a moment.
                let _old = std::mem::replace(
                    &mut *self.current.write().unwrap_or_else(PoisonError::into_inner),
                    loaded,
                );
                self.announce();
            }
            Err(error) => {
                terminal::remark(&error);
                terminal::say("The outers stay as they were.");
            }
        }
    }

    pub fn announce(&self) {
        let count = count_of(self.current().locator.count() as u64, "outer");
        terminal::say(format!("Holding {count} from {}.", self.path.display()));
    }

    fn current(&self) -> Arc<Loaded> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn describe(&self) -> Reply {
        let mut description = self.current().description.clone();
        description["failed_reload"] =
            self.failed_reload.read().unwrap_or_else(PoisonError::into_inner).clone();
        Reply::new(StatusCode::OK, &description)
    }

    pub fn locate_query(&self, query: &str) -> Result<Reply, Reply> {
        let id = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "id");
        let id = id.map(|(_, id)| format!("\"id\":{},", json!(id))).unwrap_or_default();
        let with_id = |reply: Reply| reply.with_id(id.as_bytes());
        self.answer_query(query).map(with_id).map_err(with_id)
    }

    fn answer_query(&self, query: &str) -> Result<Reply, Reply> {
        let mut inner = None;
        let mut key = None;
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            match &*name {
                "inner" if inner.is_some() => {
                    return Err(Reply::unfit("give one inner, or send several with POST"));
                }
                "inner" => inner = Some(value),
                "key" => key = Some(value),
                "tolerance" => return Err(Reply::unfit(FIXED)),
                _ => {}
            }
        }
        let inner =
            inner.ok_or_else(|| Reply::unfit("give a box, as in /v1/locate?inner=2,2,8,8"))?;
        let loaded = self.current();
        check_key(&loaded, key.as_deref())?;
        let inner = SentBox::of_query(Role::Inner, &inner, self.options.rule.mercator);
        loaded.answer(inner, key.as_deref())
    }

    pub fn locate(&self, body: Vec<u8>) -> Result<Accepted, Reply> {
        giving_the_id_back(|id| self.accept(body, id))
    }

    fn accept(&self, body: Vec<u8>, id: &mut Vec<u8>) -> Result<Accepted, Reply> {
        let request = Request::of_body(&body)?;
        *id = request.id_member()?;
        if request.tolerance.is_some() || request.outer.is_some() {
            return Err(Reply::unfit(FIXED));
        }
        let loaded = self.current();
        let metres = self.options.rule.mercator;
        let key = text_of(request.key);
        check_key(&loaded, key.as_deref())?;
        if request.inners.is_none() {
            let inner = request.inner_with_tiles_in(metres);
            return loaded.answer(inner, key.as_deref()).map(Accepted::Answered);
        }
        let list = request.inners.filter(|_| request.inner.is_none());
        let items =
            places_of_items(list, &body, "give either a box \"inner\", or a list \"inners\"")?;
        Ok(Accepted::Batch(Batch::new(body, items, move |item| {
            let mut inner = SentBox::read(Role::Inner, item, metres);
            if let Some(doubt) = loaded.doubt_about(&inner) {
                let why = doubt.message.clone();
                inner.bounds = Err(Problem::of_record(Code::NotANumber, Role::Inner, "box", why));
            }
            loaded.locator.locate(inner.bounds, key.as_deref())
        })))
    }
}

fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}

const FIXED: &str = "this route goes by the outers and the --tolerance that the server was started with; leave them out, or use /v1/check";

/// A string without its quotes, or a number as written.
fn text_of(raw: Raw) -> Option<String> {
    raw.map(|raw| serde_json::from_str(raw.get()).unwrap_or_else(|_| raw.get().to_owned()))
}

fn check_key(loaded: &Loaded, key: Option<&str>) -> Result<(), Reply> {
    match (loaded.locator.has_keys(), key) {
        (true, None) => Err(Reply::unfit(
            "the server was started with --on, so give the \"key\" of the outers to use",
        )),
        (false, Some(_)) => Err(Reply::unfit(
            "the outers have no keys; leave \"key\" out, or start the server with --on FIELD",
        )),
        _ => Ok(()),
    }
}

fn reply(located: &Located) -> Reply {
    let is_invalid = located.0.outcome == Outcome::Invalid;
    Reply::new(if is_invalid { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK }, located)
}
