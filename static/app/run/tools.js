import { gettext } from "../i18n.js";

/** @type {Map<string, string>} */
const ACTIONS = new Map(
  Object.entries({
    calculate: gettext("Calculate"),
    read_file: gettext("Read a file"),
    write_file: gettext("Write a file"),
    edit_file: gettext("Edit a file"),
    delete_file: gettext("Delete a file"),
    list_files: gettext("List files"),
    search_files: gettext("Search files"),
    shell: gettext("Run a command"),
    python: gettext("Run Python"),
    tool_search: gettext("Find tools"),
    load_skill: gettext("Load a skill"),
    ask_colleague: gettext("Ask a colleague"),
    search_documents: gettext("Search documents"),
    read_document: gettext("Read a document"),
    remember: gettext("Remember"),
    recall: gettext("Recall"),
    forget: gettext("Forget"),
    web_search: gettext("Search the web"),
    baidu_search: gettext("Search Baidu"),
    web_crawl: gettext("Read a web page"),
    browser_open: gettext("Open in the browser"),
    browser_read: gettext("Read in the browser"),
    browser_click: gettext("Click in the browser"),
    browser_type: gettext("Type in the browser"),
    browser_screenshot: gettext("Take a screenshot"),
    describe_source: gettext("Look at a source"),
    query_sql: gettext("Query a database"),
    query_metrics: gettext("Query metrics"),
    search_logs: gettext("Search logs"),
    report: gettext("Write the report"),
    list_tables: gettext("List tables"),
    describe_table: gettext("Look at a table"),
    query_table: gettext("Read records"),
    aggregate_table: gettext("Sum up a table"),
    insert_records: gettext("Add records"),
    update_records: gettext("Change records"),
    delete_records: gettext("Delete records"),
    create_table: gettext("Create a table"),
    import_table: gettext("Import a table"),
    fill_table: gettext("Fill a table"),
    delete_table: gettext("Delete a table"),
    set_field: gettext("Set a field"),
    delete_field: gettext("Delete a field"),
  }),
);

/** What a built-in tool does, in the reader's words. Any other keeps its name.
 * @param {string} name */
export const actionOf = (name) => ACTIONS.get(name) ?? name;
