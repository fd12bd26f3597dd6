// On a page such as /depth, Streamlit would first look for its server under that path, and fail.
Object.assign(window, { __streamlit: { BACKEND_BASE_URL: location.origin } });
