"""The entry point: `streamlit run app/main.py`."""

import streamlit as st
from host_check import HostCheck
from routes import ROUTES, StreamlitFiles
from starlette.middleware import Middleware
from startup import lifespan
from viewer import OpenTabs, ViewerCookie

middleware = [Middleware(each) for each in (HostCheck, ViewerCookie, OpenTabs, StreamlitFiles)]
app = st.App("shell.py", routes=ROUTES, middleware=middleware, lifespan=lifespan)
