"""The entry point: `streamlit run app/main.py`."""

import streamlit as st
from routes import ROUTES, StreamlitFiles
from starlette.middleware import Middleware
from startup import lifespan
from viewer import OpenTabs, ViewerCookie

middleware = [Middleware(ViewerCookie), Middleware(OpenTabs), Middleware(StreamlitFiles)]
app = st.App("shell.py", routes=ROUTES, middleware=middleware, lifespan=lifespan)
