// Only the browser knows the prefix that a proxy has stripped, so every address is relative to the page.
// That needs a slash at the end of the first page's path, and none after an inner page such as /depth.
{
  const path = location.pathname.replace(/\/*$/, document.currentScript?.dataset.page ? "" : "/");
  if (path !== location.pathname) location.replace(location.origin + path + location.search + location.hash);
  // On an inner page, Streamlit would first look for its server under that page's path, and fail.
  Object.assign(window, { __streamlit: { BACKEND_BASE_URL: new URL(".", location.href).href } });
}
